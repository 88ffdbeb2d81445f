"""Small networks that train side by side as one stack, with their optimisers and kernels."""
