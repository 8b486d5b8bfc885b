"""One module for each application, with its `APP`, and beside it the script that installs and starts it."""
