# From the project's root: docker build -f docs/deploy/Dockerfile -t sitemapper .
FROM python:3.11-slim-bookworm

# Graphviz is for svg and png. To render JavaScript, add chromium-headless-shell.
RUN apt-get update && apt-get install -y --no-install-recommends graphviz && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml README.md /src/
COPY sitemapper /src/sitemapper
RUN pip install --no-cache-dir '/src[redis]' && rm -rf /src

RUN useradd --uid 1000 --create-home sitemapper
USER 1000
WORKDIR /home/sitemapper
ENTRYPOINT ["sitemapper"]
