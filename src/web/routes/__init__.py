"""The addresses that the app answers. Each module has a `router`, which the app includes."""
