"""From the ledger to answers: reports, exports, bundles and the console."""
