_target_: kalah.greedy.Greedy
