# An image that holds fixed instances and serves them read-only. See docs/deployment.md.
ARG SOLVERD=solverd

FROM ${SOLVERD} AS create
# The store will belong to root, so the server could not change it if it tried.
USER 0:0
ENV SOLVERD_STORE=/instances
# Add two lines like these for each instance. The image has no shell, so RUN takes a list.
COPY ropes.csv /
RUN ["/solverd", "create", "circus", "/ropes.csv", "--target", "8"]

# Starting afresh leaves behind the input files, and the volume that solverd's own image declares.
FROM scratch
COPY --from=create /solverd /solverd
COPY --from=create /instances /instances
USER 65532:65532
ENV SOLVERD_LISTEN=0.0.0.0:8080 SOLVERD_STORE=/instances SOLVERD_READ_ONLY=true
EXPOSE 8080
# Unless this is stated, Docker takes any signal for a stop, SIGHUP too, and ends the restart policy.
STOPSIGNAL SIGTERM
HEALTHCHECK --interval=10s --timeout=5s --start-period=5s CMD ["/solverd", "healthcheck"]
ENTRYPOINT ["/solverd"]
