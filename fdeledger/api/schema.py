"""The OpenAPI schema, drawn from each method's `@operation`, and the page that shows it."""

import functools
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from drf_spectacular.contrib.pydantic import PydanticExtension
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import ResolvedComponent
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse
from pydantic import BaseModel

from .base import JSON, KEY_PATTERN, Operation
from .failures import Error

_ERRORS = {
    400: "The request is wrong. Nothing was changed.",
    401: "There is no valid token.",
    403: "The role or the token's scope does not allow this.",
    404: "It does not exist, or is not yours to see.",
    409: "It does not fit the present state, or the key was used for another request.",
    413: "The request is too large.",
    429: "Too many requests. Wait for `Retry-After` seconds.",
    503: "The service's own fault. Retry with the same key.",
}


class Models(PydanticExtension):  # type: ignore[no-untyped-call]
    """Keeps apart models from different modules that have the same name."""

    priority = 1

    def get_name(self, auto_schema: Any, direction: Any) -> str:
        name = "".join(filter(str.isalnum, self.target.__name__))
        first = vars(auto_schema.registry).setdefault("models", {}).setdefault(name, self.target)
        module = self.target.__module__.title().replace(".", "").replace("_", "")
        return name if first is self.target else module + name

    def map_serializer(self, auto_schema: Any, direction: Any) -> Any:
        # A model's parts are filed under its own name, for the same reason.
        prefix = self.get_name(auto_schema, direction)
        schema = self.target.model_json_schema(
            ref_template=f"#/components/schemas/{prefix}.{{model}}",
            mode="validation" if direction == "request" else "serialization",
        )
        for name, part in schema.pop("$defs", {}).items():
            full = f"{prefix}.{name}"
            component = ResolvedComponent(full, ResolvedComponent.SCHEMA, part, full)  # type: ignore[no-untyped-call]
            auto_schema.registry.register_on_missing(component)
        return schema


class OperationSchema(AutoSchema):
    @property
    def _operation(self) -> Operation:
        found: Operation = getattr(self.view, self.method.lower()).operation
        return found

    def get_operation_id(self) -> str:
        return f"{self.method.lower()}{type(self.view).__name__.removesuffix('View')}"

    def get_description(self) -> str:  # type: ignore[override]
        roles = ", ".join(sorted(self._operation.roles))
        return f"{super().get_description()}\n\nRoles: {roles}.".strip()

    def get_auth(self) -> list[Any]:
        return [{"token": []}]

    def get_override_parameters(self) -> list[Any]:
        parameters = []
        if query := self._operation.query:
            schema = query.model_json_schema()
            for name, field in schema["properties"].items():
                required, about = name in schema.get("required", ()), field.get("description", "")
                parameters.append(OpenApiParameter(name, field, "query", required, about))
        if self.method != "GET":
            key = {"type": "string", "pattern": f"^{KEY_PATTERN}$"}
            about = "A retry with the same key acts once."
            parameters.append(OpenApiParameter("Idempotency-Key", key, "header", False, about))
        return parameters

    def get_request_serializer(self) -> Any:
        body = self._operation.body
        return {self._operation.consumes: OpenApiTypes.BINARY} if body is bytes else {JSON: body}

    def _get_request_body(self, direction: Any = "request") -> Any:
        if self._operation.body is None:
            return None
        return super()._get_request_body(direction)  # type: ignore[no-untyped-call]

    def get_response_serializers(self) -> Any:
        reply, status = self._operation.reply, self._operation.status
        responses: dict[Any, Any] = {
            code: OpenApiResponse(Error, about) for code, about in _ERRORS.items()
        }
        if isinstance(reply, type) and issubclass(reply, BaseModel):
            return {status: OpenApiResponse(reply, "Done."), **responses}
        if status == 204:
            return {status: OpenApiResponse(None, "Done."), **responses}
        for media in self._operation.produces:
            structured = media.endswith(("json", "event-stream"))
            shape = OpenApiTypes.ANY if structured else OpenApiTypes.BINARY
            responses[status, media] = OpenApiResponse(shape, "Done.")
        return responses


@functools.cache
def openapi() -> dict[str, Any]:
    return SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call,no-any-return]


@login_not_required
@require_safe
def schema(request: HttpRequest) -> HttpResponse:
    return JsonResponse(openapi())


@login_not_required
@require_safe
def docs(request: HttpRequest) -> HttpResponse:
    return render(request, "api/docs.html")
