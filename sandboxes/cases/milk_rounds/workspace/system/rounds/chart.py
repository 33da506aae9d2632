def todays_loads(chart, sheet):
    """The wall chart, less any farm under a stop."""
    open_farms = {farm["id"] for farm in sheet["farms"] if not farm["stopped"]}
    loads = [{**one, "farms": [f for f in one["farms"] if f in open_farms]} for one in chart]
    return [load for load in loads if load["farms"]]
