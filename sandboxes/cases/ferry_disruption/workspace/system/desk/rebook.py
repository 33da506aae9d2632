from .deck import Deck
from .queue import in_turn


def respond(situation):
    decks = [Deck(sailing) for sailing in situation["sailings"]]
    moves = {}
    for booking in in_turn(situation["waiting"]):
        deck = next((deck for deck in decks if deck.fits(booking)), None)
        if deck:
            deck.add(booking)
            moves[booking["ref"]] = deck.id
    return {"moves": moves}
