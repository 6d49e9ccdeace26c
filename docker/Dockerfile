# The CPU, CUDA and Dask images. From the repository's root:
#   docker build -f docker/Dockerfile -t lemmata .
#   docker build -f docker/Dockerfile -t lemmata:cuda --build-arg EXTRAS=gpu --build-arg DEVICE=cuda .
# torch's wheels bring CUDA's libraries, and NVIDIA's container runtime brings the driver.
ARG BASE=debian:bookworm-slim

FROM ${BASE} AS python
RUN apt-get update \
    && apt-get install -y --no-install-recommends python3 \
    && rm -rf /var/lib/apt/lists/*

FROM python AS build
RUN apt-get update && apt-get install -y --no-install-recommends python3-venv ca-certificates
WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY lemmata lemmata
ARG EXTRAS=""
RUN python3 -m venv /opt/lemmata \
    && /opt/lemmata/bin/pip install --no-cache-dir ".${EXTRAS:+[$EXTRAS]}"

FROM python
RUN useradd --uid 10001 --create-home lemmata
COPY --from=build /opt/lemmata /opt/lemmata
COPY docker/healthcheck.py /opt/lemmata/
# The container's own interfaces; what the host exposes is up to `-p`.
ENV PATH=/opt/lemmata/bin:$PATH LEMMATA_HOST=0.0.0.0
ARG DEVICE=auto
ENV LEMMATA_DEVICE=${DEVICE} NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER 10001
WORKDIR /home/lemmata
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s CMD ["python", "/opt/lemmata/healthcheck.py"]
ENTRYPOINT ["lemmata"]
CMD ["serve"]
