-- Run once by psql 15 or later, as a superuser, with the two passwords in its environment.
-- The owner makes the tables. Migrating then grants the service what it needs, which on the
-- ledger's tables is only SELECT and INSERT.
\set ON_ERROR_STOP on
\getenv owner_password OWNER_PASSWORD
\getenv service_password SERVICE_PASSWORD

CREATE ROLE fdeledger_owner LOGIN PASSWORD :'owner_password';
CREATE ROLE fdeledger LOGIN PASSWORD :'service_password';
CREATE DATABASE fdeledger OWNER fdeledger_owner TEMPLATE template0 ENCODING 'UTF8';
REVOKE ALL ON DATABASE fdeledger FROM PUBLIC;
GRANT CONNECT, TEMPORARY ON DATABASE fdeledger TO fdeledger;
