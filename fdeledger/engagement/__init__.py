"""Event and plan types and the rules of an engagement. Pure: no Django, clock or I/O."""
