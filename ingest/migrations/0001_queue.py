from django.db import migrations
from dramatiq_postgres import generate_init_sql


class Migration(migrations.Migration):
    operations = [migrations.RunSQL([generate_init_sql()])]
