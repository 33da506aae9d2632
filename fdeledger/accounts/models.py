"""Credentials. The ledger records each grant; these tables hold what it must not: the secrets."""

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models


class Grant(models.Model):
    """A token, an invitation or a person's membership."""

    id = models.TextField(primary_key=True)
    org = models.TextField(db_index=True)
    credential = models.TextField()
    account = models.TextField(null=True)
    role = models.TextField()
    campaign = models.TextField(null=True)
    run = models.TextField(null=True)
    # SHA-256 of a 256-bit random secret, which needs no slow hash.
    digest = models.TextField(unique=True, null=True)
    created = models.DateTimeField(auto_now_add=True)
    expires = models.DateTimeField(null=True)
    revoked = models.BooleanField(default=False)


class User(AbstractBaseUser):
    """A person who signs in with a password."""

    name = models.CharField(max_length=200, unique=True)
    grant = models.OneToOneField(Grant, models.PROTECT)

    objects = BaseUserManager["User"]()

    USERNAME_FIELD = "name"

    @property
    def is_active(self) -> bool:  # type: ignore[override]
        return not self.grant.revoked
