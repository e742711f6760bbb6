"""Work by hand: sheets to fill in, and the results that come back in them."""
