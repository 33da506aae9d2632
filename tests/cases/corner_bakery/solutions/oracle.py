from recipes import deliver

from casekit import params

deliver(params()["spare"], True)
