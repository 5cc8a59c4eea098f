# A headless environment. From the repository's root:
#
#   export ORCA_PAIRING_ADDRESS=build.example.net:6769
#   docker compose -f docker/compose.yaml up -d --build
#   docker compose -f docker/compose.yaml exec orca orca pair
#
# Then, on your own machine: orca environment add --name build --pairing-code CODE
name: orca

services:
  orca:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    hostname: orca
    restart: unless-stopped
    environment:
      ORCA_PAIRING_ADDRESS: ${ORCA_PAIRING_ADDRESS:?Set it to the HOST:PORT that your devices reach}
    ports:
      - "6769:6769"
    volumes:
      - home:/home/orca

volumes:
  home:
