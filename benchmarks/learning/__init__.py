"""Two experiments on the demo site, judged by its database. The model is a stand-in in both."""
