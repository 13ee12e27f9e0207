# Any image with cargo, a C compiler, glibc's static libraries and CA certificates will do.
ARG BUILDER=rust:1.95-slim-bookworm

FROM ${BUILDER} AS build
WORKDIR /solverd
COPY . .
# Naming the target keeps the static linking away from build scripts and macros.
# The cache mounts keep the dependencies between builds. They are locked because builds can run at
# once, as Compose's do, and Cargo's own lock on the registry lies outside them.
# Cargo goes by file times, so without the touch an older checkout would get a newer one's binary.
RUN --mount=type=cache,id=solverd-registry,target=/usr/local/cargo/registry,sharing=locked \
    --mount=type=cache,id=solverd-target,target=/solverd/target,sharing=locked \
    target="$(rustc --print host-tuple)" \
    && touch src/lib.rs src/main.rs \
    && RUSTFLAGS="-C target-feature=+crt-static" cargo build --release --locked --target "$target" \
    && install -D "target/$target/release/solverd" /image/solverd \
    && install -D -m 644 -t /image/etc/ssl/certs /etc/ssl/certs/ca-certificates.crt \
    && mkdir /empty

FROM scratch
COPY --from=build /image /
# A new volume takes its owner from this folder.
COPY --from=build --chown=65532:65532 /empty /data
USER 65532:65532
ENV SOLVERD_LISTEN=0.0.0.0:8080 SOLVERD_STORE=/data
EXPOSE 8080
VOLUME /data
# Unless this is stated, Docker takes any signal for a stop, SIGHUP too, and ends the restart policy.
STOPSIGNAL SIGTERM
HEALTHCHECK --interval=10s --timeout=5s --start-period=5s CMD ["/solverd", "healthcheck"]
ENTRYPOINT ["/solverd"]
