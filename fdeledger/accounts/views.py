"""Signing in, and turning an invitation into an account."""

from typing import Any

from django import forms
from django.contrib.auth import login, password_validation
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UsernameField
from django.contrib.auth.views import LoginView
from django.core.validators import RegexValidator
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from rest_framework.exceptions import Throttled

from ..api import limits
from ..errors import Conflict, NotFound
from . import grants
from .models import User
from .pages import error_page


class SignIn(LoginView):
    template_name = "accounts/sign_in.html"

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        try:
            name = User.normalize_username(request.POST.get("username", "").strip()[:200])
            limits.sign_ins.spend(name)
        except Throttled:
            return error_page(request, 429, "Too many tries for this name. Wait a minute.")
        return super().post(request, *args, **kwargs)


class JoinForm(forms.Form):
    name = UsernameField(
        max_length=200,
        validators=[
            RegexValidator(r"[\x00-\x1f]", "Use printable characters.", inverse_match=True)
        ],
        widget=forms.TextInput({"autocomplete": "username"}),
    )
    password = forms.CharField(
        strip=False,
        help_text="12 characters or more.",
        validators=[password_validation.validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )


@login_not_required
@never_cache
def join(request: HttpRequest, secret: str) -> HttpResponseBase:
    try:
        invited = grants.invitation(secret)
        form = JoinForm(request.POST or None, initial={"name": invited.account})
        form.fields["name"].disabled = invited.account is not None
        if form.is_valid():
            login(request, grants.accept(secret, **form.cleaned_data))
            return redirect("/")
    except NotFound as error:
        return error_page(request, 404, str(error))
    except Conflict as error:
        form.add_error("name", str(error))
    return render(request, "accounts/join.html", {"form": form, "invited": invited})
