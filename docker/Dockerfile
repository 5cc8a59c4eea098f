# From the repository's root: docker build -f docker/Dockerfile -t orca-daemon .

# Node.js builds the web UI and gcc the screen engine. Both stay out of the final image.
FROM python:3.13-slim-trixie AS build
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev nodejs npm
COPY . /src
RUN sh /src/docker/install.sh /src /opt/orca

FROM python:3.13-slim-trixie
RUN apt-get update \
    && apt-get install -y --no-install-recommends git less openssh-client procps tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 --shell /bin/bash orca
COPY --from=build /opt/orca /opt/orca
COPY --chmod=644 docker/profile.sh /etc/profile.d/00-image-path.sh

ENV PATH=/opt/orca/bin:$PATH ORCA_HOME=/home/orca/.orca SHELL=/bin/bash LANG=C.UTF-8
USER orca
WORKDIR /home/orca
VOLUME /home/orca
EXPOSE 6769

HEALTHCHECK --interval=30s --timeout=5s --start-period=15s CMD ["orca-healthcheck"]
# tini reaps what the terminals' programs orphan, and passes signals on.
ENTRYPOINT ["tini", "-s", "--", "orca-entrypoint"]
