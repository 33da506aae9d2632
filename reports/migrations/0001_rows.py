from django.db import migrations

SQL = """
-- A cache of the ledger: one row for each planned, started or imported run.
CREATE SEQUENCE report_revision;
CREATE TABLE report_row (
    org text COLLATE "C" NOT NULL,
    run text COLLATE "C" NOT NULL,
    campaign text COLLATE "C" NOT NULL,  -- empty outside any campaign
    last_event integer,
    revision bigint NOT NULL DEFAULT nextval('report_revision'),
    data bytea NOT NULL,
    PRIMARY KEY (org, run)
);
CREATE INDEX report_row_campaign ON report_row (org, campaign, run);
CREATE INDEX report_row_revision ON report_row (org, revision);
"""


class Migration(migrations.Migration):
    dependencies = [("ledger", "0001_ledger")]
    operations = [migrations.RunSQL([SQL])]
