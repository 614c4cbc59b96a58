"""The Triton back end: a whole forward pass in one GPU kernel."""
