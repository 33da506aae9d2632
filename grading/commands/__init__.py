"""Commands of the command line. `fdeledger.cli` names them."""
