from recipes import deliver

deliver(99, False)
