#!/usr/bin/env bash
# Checks the deployment files against their schemas. Needs kubernetes-validate, docker-compose and promtool.
# nginx.conf and solverd.service are not here, because `checks.proxy` and `checks.systemd` run them.
set -euo pipefail
cd "$(dirname "$0")"

# An unknown kind or apiVersion is only a warning, so count the resources that pass.
report=$(kubernetes-validate --strict kubernetes.yaml 2>&1) || true
echo "$report"
[[ $(grep -c 'passed for resource' <<<"$report") == "$(grep -c '^kind:' kubernetes.yaml)" ]]

grep -q "image: solverd:$(sed -n 's/^version = "\(.*\)"/\1/p' ../Cargo.toml)$" kubernetes.yaml

composed=$(SOLVERD_STORE=s3://bucket/prefix AWS_S3_EXPRESS=true docker-compose --file compose.yaml config)
grep -q 'AWS_S3_EXPRESS: .true.' <<<"$composed"
[[ $composed == *'restart: always'* && $composed != *unless-stopped* ]]

# Debian 12's Docker has only the legacy builder, whereas buildah takes BuildKit's syntax too.
if grep -E '^RUN --|^(COPY|ADD) .*--(chmod|link|parents|exclude)|<<' ../Dockerfile baked/Dockerfile; then
    echo "Those lines need BuildKit." >&2
    exit 1
fi

promtool check rules alerts.yaml
promtool test rules alerts.test.yaml
echo "The deployment files are valid."
