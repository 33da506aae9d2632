"""The auditor's and the reviewer's pages."""
