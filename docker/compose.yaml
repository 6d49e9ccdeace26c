# docker compose -f docker/compose.yaml up cpu      (or: up cuda)
x-server: &server
  ports: ["127.0.0.1:8000:8000"]
  restart: unless-stopped
  stop_grace_period: 2m
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  cpu:
    <<: *server
    image: lemmata
    build: { context: .., dockerfile: docker/Dockerfile }
    environment:
      - LEMMATA_API_KEY
      - LEMMATA_ALLOW_ORIGIN
      - LEMMATA_MODEL
      - LEMMATA_WORKERS=${LEMMATA_WORKERS:-0} # 0: one for each core that the CPU quota allows

  cuda:
    <<: *server
    profiles: [cuda]
    image: lemmata:cuda
    build: { context: .., dockerfile: docker/Dockerfile, args: { EXTRAS: gpu, DEVICE: cuda } }
    environment: [LEMMATA_API_KEY, LEMMATA_ALLOW_ORIGIN, LEMMATA_MODEL]
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]
