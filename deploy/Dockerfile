# One image for the web service, the workers and the sealer. Build it from the repository's root.
ARG BASE=debian:bookworm-slim

FROM ${BASE} AS system
# Sandboxes see this image's /usr, so what is installed here is what participants can run.
RUN apt-get update \
    && apt-get install -y --no-install-recommends bubblewrap ca-certificates python3 \
    && rm -rf /var/lib/apt/lists/*

FROM system AS build
RUN apt-get update \
    && apt-get install -y --no-install-recommends python3-venv \
    && python3 -m venv /opt/uv \
    && /opt/uv/bin/pip install 'uv>=0.14,<0.15'
ENV UV_PROJECT_ENVIRONMENT=/opt/fdeledger UV_PYTHON=/usr/bin/python3
WORKDIR /source
COPY pyproject.toml uv.lock ./
RUN /opt/uv/bin/uv sync --frozen --no-dev --no-install-project --compile-bytecode
COPY . .
RUN /opt/uv/bin/uv sync --frozen --no-dev --no-editable

FROM system
COPY --from=build /opt/fdeledger /opt/fdeledger
RUN useradd --uid 10001 --user-group --home-dir /var/lib/fdeledger fdeledger \
    && install -d -m 700 -o fdeledger -g fdeledger /var/lib/fdeledger
ENV PATH=/opt/fdeledger/bin:/usr/local/bin:/usr/bin:/bin \
    FDELEDGER_HOME=/var/lib/fdeledger \
    PYTHONUNBUFFERED=1
USER 10001:10001
WORKDIR /var/lib/fdeledger
ENTRYPOINT ["fdeledger"]
CMD ["--help"]
