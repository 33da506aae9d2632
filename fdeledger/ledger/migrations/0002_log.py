from pathlib import Path

from django.db import migrations

SQL = Path(__file__).parents[1] / "sql" / "0002_log.sql"


class Migration(migrations.Migration):
    dependencies = [("ledger", "0001_ledger")]
    operations = [migrations.RunSQL([SQL.read_text()])]
