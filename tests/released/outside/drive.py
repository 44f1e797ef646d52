"""A user's program, which prints what it sees of the installed games as JSON."""

import json
import random

import sim3d
from sim3d.cards import Card, Pass, Stop


def played(game, players, seed, **options):
    match, rng = sim3d.start(game, players, seed, options=options), random.Random(seed)
    while match.to_move:
        seat = match.to_move[0]
        match.play(seat, rng.choice(match.moves(seat)))
    match.save("outside.sushi")
    result = sim3d.load("outside.sushi").result
    told = "; ".join(map(str, match.view(0).events))
    return [result.scores, result.payoffs, result.winners, result.reason, result.turns, told]


def opening():
    match, seen = sim3d.start("outside-market", 2, 1, options={"cards": 3}), {}
    seat = match.to_move[0]
    seen["knows the stall"] = [[isinstance(card, Card) for card in match.view(s).stall] for s in (0, 1)]
    try:
        match.play(seat, Stop())
    except sim3d.IllegalMove as error:
        seen["refusal"] = str(error)
    match.play(seat, Pass())
    imagined = [match.view(1 - seat).imagine(random.Random(n)).view(seat).hands[seat] for n in range(8)]
    seen["vouched for"] = sorted({tuple(sorted(card.number for card in hand)) for hand in imagined})
    return seen


if __name__ == "__main__":
    games = [played("outside-high-card", 3, 1), played("outside-market", 1, 1)]
    games += [played("outside-market", 2 + seed % 2, seed, again=seed > 5) for seed in range(12)]
    print(json.dumps({"games": games, "opening": opening()}))
