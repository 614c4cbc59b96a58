"""Playing games between two engines: the referee, clocks and faults."""
