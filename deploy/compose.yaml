# Three replicas over one S3 bucket, behind nginx. See docs/deployment.md.
name: solverd

x-replica: &replica
  build: ..
  environment:
    SOLVERD_STORE: ${SOLVERD_STORE:?set it to s3://bucket/prefix}
    # Passed on if they are set.
    SOLVERD_TOKEN:
    SOLVERD_READ_TOKEN:
    AWS_ACCESS_KEY_ID:
    AWS_SECRET_ACCESS_KEY:
    # For a trial only: the replicas lose the store when it expires.
    AWS_SESSION_TOKEN:
    AWS_REGION:
    AWS_ENDPOINT_URL:
    AWS_ALLOW_HTTP:
    AWS_S3_EXPRESS:
  # --memory defaults to half of this.
  mem_limit: 2g
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Not unless-stopped: Docker counts `docker kill --signal HUP` as a stop by hand, and under that
  # policy would leave the container down after a reboot.
  restart: always
  # Requests in flight get 25 seconds.
  stop_grace_period: 30s

# nginx needs a name for each replica: it does not hash among the addresses of one name.
services:
  solverd-1: *replica
  solverd-2: *replica
  solverd-3: *replica
  proxy:
    image: nginx:stable
    volumes: ["./nginx.conf:/etc/nginx/conf.d/default.conf:ro"]
    ports: ["127.0.0.1:8080:8080"]
    restart: always
    depends_on:
      solverd-1: &ready { condition: service_healthy, restart: true }
      solverd-2: *ready
      solverd-3: *ready
