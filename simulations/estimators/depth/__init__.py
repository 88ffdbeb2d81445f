"""Statistical depths, and the estimators that maximise them."""
