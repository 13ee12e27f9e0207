#!/usr/bin/env bash
# Checks the deployment files against their schemas. Needs kubernetes-validate and docker-compose.
# nginx.conf is not here, because `python -m checks.proxy` runs it.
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
echo "The deployment files are valid."
