"""What a statement is, and how it is evaluated. Nothing here knows any one result."""
