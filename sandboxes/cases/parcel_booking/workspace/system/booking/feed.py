"""Warehouse events to booking requests."""


def to_request(event):
    return {
        "reference": event["consignment"],
        "site": event["site"],
        "postcode": event["postcode"],
        "weight_kg": event.get("weight_kg"),
        "service": "STANDARD",
    }
