from recipes import deliver

deliver(-1, False)
