-- Imports write ISO dates, and money in pence. bank_feed is the exception.
CREATE TABLE staff (id INTEGER PRIMARY KEY, name, team, region, left_on);
CREATE TABLE cover (staff_id, covering_for, from_on, to_on);
CREATE TABLE buildings (id INTEGER PRIMARY KEY, name, region, surveyor_id);
CREATE TABLE tenants (id INTEGER PRIMARY KEY, legal_name, trading_name);
-- tenant_id is today's tenant. assigned_on: when they took the lease over from somebody else.
-- flag: a letter set by the Company Secretary's office.
CREATE TABLE leases (ref PRIMARY KEY, building_id, unit, tenant_id, assigned_on, flag, break_on, notice_months);
CREATE TABLE rents (lease_ref, effective_on, annual_pence, status);
CREATE TABLE side_letters (lease_ref, from_on, to_on, percent_off);
-- Raised three weeks ahead. kind: rent or service. dispute was added in 2026.
CREATE TABLE charges (id INTEGER PRIMARY KEY, lease_ref, kind, due_on, pence, dispute);
-- One bank_ref is one payment. Re-running an import does not check for that.
CREATE TABLE receipts (bank_ref, charge_id, received_on, pence, status);
-- For the new bank's statement lines, exactly as sent, once the account moves.
CREATE TABLE bank_feed (bank_ref, reference, amount, value_date, code);
