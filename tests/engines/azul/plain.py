"""Azul's scoring, features and classic terms in plain Python on the JSON form, as a reference."""

COLOURS = ["blue", "yellow", "red", "black", "white"]
PUBLISHED = (60, -151, -23, -34, 36, 50, -6, -32, 19, 55, 91, -6, -90, 17, -2)
"""The weights that `classic` has, in the order of `Weights`."""
CELLS = [(row, column) for row in range(5) for column in range(5)]


def cells(player):
    return {(r, c) for r, c in CELLS if player["wall"][r][c] != "."}


def cell_of(row, colour):
    return row, (row + COLOURS.index(colour)) % 5


def points(wall, cell):
    runs = []
    for step in ((0, 1), (1, 0)):
        length = 1
        for sign in (1, -1):
            far = 1
            while (cell[0] + sign * far * step[0], cell[1] + sign * far * step[1]) in wall:
                far += 1
            length += far - 1
        runs.append(length)
    return sum(runs) if min(runs) > 1 else max(runs)


def tallies(wall):
    keys = (lambda r, c: r, lambda r, c: c, lambda r, c: (c - r) % 5)
    return [[sum(key(*cell) == i for cell in wall) for i in range(5)] for key in keys]


def scored_now(position):
    """Each player's wall and score after tiling now, and whether that ends the game."""
    walls, scores = [], []
    for player in position["players"]:
        wall, score = cells(player), player["score"]
        for row, line in enumerate(player["lines"]):
            if line.get("count") == row + 1:
                score += points(wall, cell_of(row, line["color"]))
                wall.add(cell_of(row, line["color"]))
        walls.append(wall)
        scores.append(max(0, score - sum([1, 1, 2, 2, 2, 3, 3][: player["floor"]])))
    ends = any(5 in tallies(wall)[0] for wall in walls)
    for seat, wall in enumerate(walls if ends else ()):
        scores[seat] += bonus(wall)
    return walls, scores, ends


def features(position, scored):
    order = (position["toMove"], 1 - position["toMove"])
    walls, scores, _ = scored_now(position)
    row = []
    for player in (position["players"][seat] for seat in order):
        row += [cell in cells(player) for cell in CELLS]
        lines = player["lines"]
        row += [line["count"] if line.get("color") == c else 0 for line in lines for c in COLOURS]
        row += [player["floor"], player["score"]]
    for seat in order if scored else ():
        row += [*(cell in walls[seat] for cell in CELLS), scores[seat]]
    row += [position["center"].count(colour) for colour in COLOURS]
    row += [sum(f.count(colour) for f in position["factories"]) for colour in COLOURS]
    token = position["tokenInCenter"]
    mine = not token and position["nextFirst"] == position["toMove"]
    return [*row, sum(map(bool, position["factories"])), token, mine, position["round"]]


def needs(player):
    """The tiles that would fill each line, by (row, colour), for the colours that it takes."""
    return {
        (row, colour): row + 1 - line.get("count", 0)
        for row, line in enumerate(player["lines"])
        for colour in COLOURS
        if line.get("color", colour) == colour
        and line.get("count", 0) <= row
        and cell_of(row, colour) not in cells(player)
    }


def worth(wall, row, colour):
    if (cell := cell_of(row, colour)) in wall:
        return 0
    _, columns, colours = tallies(wall)
    shares = [0, 0, 1, 3, 7][columns[cell[1]]] + [0, 0, 0, 3, 10][colours[COLOURS.index(colour)]]
    return points(wall, cell) + shares


def bonus(wall):
    return sum(b * t.count(5) for b, t in zip((2, 7, 10), tallies(wall), strict=True))


def outlook(position):
    sources, centre = [*position["factories"], position["center"]], position["center"]
    table = {c: sum(source.count(c) for source in sources) for c in COLOURS}
    most = {c: max(source.count(c) for source in sources) for c in COLOURS}
    walls, row = scored_now(position)[0], []
    for seat in (position["toMove"], 1 - position["toMove"]):
        player, wall = position["players"][seat], walls[seat]
        need = needs(player)
        for offer in (table, most):
            filled = [place for place, tiles in need.items() if offer[place[1]] >= tiles]
            row += [max([0] + [worth(wall, *p) for p in filled if p[0] == r]) for r in range(5)]
        row += [sum(worth(wall, r, c) for c in COLOURS) for r in range(5)]
        begun = [(r, player["lines"][r].get("color")) for r in range(1, 5)]
        row += [need.get(place, 0) for place in begun]
        row += [worth(wall, *place) if place in need else 0 for place in begun]
        spaces = {c: [need.get((r, c), 0) for r in range(5)] for c in COLOURS}
        excess = {c: max(0, table[c] - sum(spaces[c])) for c in COLOURS}
        row += [sum(excess.values()), max(excess.values())]
        row += [sum(max(0, table[c] - max(spaces[c])) for c in COLOURS)]
        row += [max(0, *(centre.count(c) - max(spaces[c]) for c in COLOURS))]
        row += [sum(table[c] > 0 == excess[c] for c in COLOURS)]
        row += [bonus(wall), tallies(wall)[0].count(4)]
    colours = sum(tiles > 0 for tiles in table.values())
    return [*row, len(set(centre)), colours, colours % 2, sum(len(set(s)) for s in sources)]


def classic(position):
    """In hundredths of a point, for the side to move."""
    walls, scores, ends = scored_now(position)
    table = [tile for tiles in (*position["factories"], position["center"]) for tile in tiles]
    mover, values = position["toMove"], [100 * score for score in scores]
    for seat, (player, wall) in enumerate(zip(position["players"], walls, strict=True)):
        lines = list(enumerate(player["lines"]))
        unfinished = [(r, x["color"], x["count"]) for r, x in lines if 0 < x.get("count", 0) <= r]
        if not ends:
            rows, columns, colours = tallies(wall)
            for row, colour, count in unfinished:
                values[seat] += 60 * points(wall, cell_of(row, colour)) * count / (row + 1)
                values[seat] += -151 - 23 * (row + 1 - count)
            values[seat] -= 34 * sum(((r + 1, c) in wall) + ((r, c + 1) in wall) for r, c in wall)
            values[seat] += 36 * sum(points(wall, cell) for cell in CELLS if cell not in wall)
            values[seat] += 50 * rows.count(4) - 6 * columns.count(3) - 32 * columns.count(4)
            values[seat] += 19 * colours.count(3) + 55 * colours.count(4)
            claimed = not position["tokenInCenter"] or not table
            values[seat] += 91 * (claimed and position["nextFirst"] == seat)
        if table:
            for colour in COLOURS:
                room = sum(
                    row + 1 - line.get("count", 0)
                    for row, line in lines
                    if line.get("color", colour) == colour
                    and cell_of(row, colour) not in cells(player)
                )
                values[seat] -= 90 * max(0, table.count(colour) - room)
            values[seat] += 17 * sum(table.count(c) >= r + 1 - n for r, c, n in unfinished)
            values[seat] -= 2 * (seat == mover)
    lead = max(-20, min(20, scores[mover] - scores[1 - mover]))
    near_end = 0 if ends else sum(tallies(wall)[0].count(4) for wall in walls)
    return values[mover] - values[1 - mover] - 6 * lead * near_end
