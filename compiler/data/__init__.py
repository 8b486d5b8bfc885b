"""What the site's own replies say: the records in them, their ids, and the requests that bring them."""
