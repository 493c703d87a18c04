# CUDA and cuDNN come as wheels, and the container runtime brings the driver. Without a GPU the image uses the CPU.
FROM python:3.11-slim-bookworm

# KubeRay's health probes call wget.
# hadolint ignore=DL3008
RUN apt-get update && apt-get install -y --no-install-recommends wget && rm -rf /var/lib/apt/lists/*

COPY . /src
WORKDIR /src
# ray[default] adds job submission, for KubeRay. To join a cluster, build with its version of Ray.
ARG RAY_VERSION=2.61.0
# hadolint ignore=DL3013
RUN pip install --no-cache-dir ".[cuda]" "ray[default]==${RAY_VERSION}"

RUN useradd --create-home --uid 1000 synthgen && install -d -o synthgen /data
USER 1000
WORKDIR /data
# The cache lies in /tmp so that `docker run --user` works with any id.
# GKE mounts the driver under /usr/local/nvidia, and leaves finding it to the image.
ENV LD_LIBRARY_PATH=/usr/local/nvidia/lib64 \
    PATH=$PATH:/usr/local/nvidia/bin \
    NVIDIA_VISIBLE_DEVICES=all \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility \
    ORT_DISABLE_TELEMETRY=1 \
    RAY_USAGE_STATS_ENABLED=0 \
    SYNTHGEN_CACHE=/tmp/synthgen-cache

ENTRYPOINT ["synthgen"]
CMD ["--help"]
