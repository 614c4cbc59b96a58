"""The network file and the back ends that evaluate it."""
