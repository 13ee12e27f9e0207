# Any image with cargo, a C compiler, glibc's static libraries and CA certificates will do.
ARG BUILDER=rust:1.95-slim-bookworm

FROM ${BUILDER} AS build
WORKDIR /solverd
COPY . .
# Naming the target keeps the static linking away from build scripts and macros.
# Removing `target` keeps it out of the layer that each build leaves on the machine.
RUN target="$(rustc --print host-tuple)" \
    && RUSTFLAGS="-C target-feature=+crt-static" cargo build --release --locked --target "$target" \
    && install -D "target/$target/release/solverd" /image/solverd \
    && install -D -m 644 -t /image/etc/ssl/certs /etc/ssl/certs/ca-certificates.crt \
    && rm -r target \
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
