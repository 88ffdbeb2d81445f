"""What a fit settles before it trains: K, the rows that it sets aside, and its coordinates."""
