"""Games and the engines that play them."""
