"""What the estimators of Huber's model share, and their classical rivals."""
