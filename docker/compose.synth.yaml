# RAW=$PWD/raw OUT=$PWD/synthetic OWNER=$(id -u) docker compose -f docker/compose.synth.yaml up --exit-code-from job
# OUT is a folder that OWNER can write to. TEACHER is a bundled model, and WORKERS their number.
x-dask: &dask
  image: lemmata:synth
  build: { context: .., dockerfile: docker/Dockerfile, args: { EXTRAS: synth } }
  healthcheck: { disable: true }
  environment: ["DASK_DISTRIBUTED__ADMIN__LOW_LEVEL_LOG_LENGTH=0"]
  networks: [cluster]

services:
  scheduler:
    <<: *dask
    entrypoint: [dask, scheduler, --no-dashboard]

  worker:
    <<: *dask
    entrypoint: [dask, worker, "tcp://scheduler:8786", --nthreads=1, --no-dashboard]
    depends_on: [scheduler]
    deploy: { replicas: "${WORKERS:-2}" }

  job:
    <<: *dask
    command: [synth, /raw, "--teacher=${TEACHER:-hu}", --out=/out, "--scheduler=tcp://scheduler:8786"]
    user: "${OWNER:?the user that owns OUT}"
    volumes: ["${RAW:?a folder of raw text}:/raw:ro", "${OUT:?a folder for the shards}:/out"]
    depends_on: [worker]

networks:
  cluster:
    internal: true # Dask runs code for anyone who can reach it
