#!/usr/bin/env bash
# Builds the Dockerfile and uses the image as an operator would: with Docker where an engine runs,
# otherwise with buildah. Needs curl, jq, openssl, readelf and minio.
# The image's binary is left at target/image/solverd.
set -euo pipefail
cd "$(dirname "$0")/.."

image=solverd-test
work=$(mktemp -d)
root=$work/root
volume=/data # where containers get a volume, if anywhere
grace=5 # seconds from SIGTERM to SIGKILL

# Each engine has the same functions. Starting a container sets `url`, and stopping one returns its
# exit code. `on_host` runs a command on the network from which the container can be reached, and
# `start_container_on_host` shares that network's loopback with it. `run_command`, `run_command_in`
# and `copy_binary_to` do what docs/deployment.md shows for those who have no Rust.
if docker info &>/dev/null; then
    source deploy/engines/docker.sh
else
    source deploy/engines/buildah.sh
fi

clean_up() {
    set +e
    [[ -z ${minio-} ]] || kill -KILL "$minio"
    clean_engine
    rm -rf "$work"
}
trap clean_up EXIT

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

expect() {
    local what=$1 wanted=$2 found=$3
    [[ $found == "$wanted" ]] || fail "$what: wanted $wanted, found $found"
    echo "ok: $what: $found"
}

setting() {
    jq --raw-output "$1" "$work/config.json"
}

http() {
    "${on_host[@]}" curl --silent --show-error --fail-with-body --max-time 20 "$@"
}

error_code() {
    http "$@" 2>/dev/null | jq --raw-output .code
}

await() {
    http --retry 30 --retry-delay 1 --retry-all-errors --output /dev/null "$@" 2>/dev/null || fail "no reply: $*"
}

# A problem, an instance, some queries and their answers.
examples=(
    'circus {"target":8,"ropes":[0,3,6]} [4,5] [2,3]'
    'wrong-queue {"pops":2,"indices":[2,5]} [1,2,3] [1,4,6]'
    'autotune {"frequencies":[2,6]} [3,4,5] [-1,2,1]'
)
declare -A ids

create_examples() {
    local example problem instance
    for example in "${examples[@]}"; do
        read -r problem instance _ <<<"$example"
        ids[$problem]=$(http "$url/v1/$problem/instances" --json "$instance" | jq --raw-output .id)
    done
}

query_examples() {
    local example problem queries answers
    for example in "${examples[@]}"; do
        read -r problem _ queries answers <<<"$example"
        expect "$problem answers" "$answers" \
            "$(http "$url/v1/$problem/instances/${ids[$problem]}/queries" --json "$queries" | jq -c .answers)"
    done
}

# Runs the arguments twice to start a container. The second has only the store to answer from.
survives_restart() {
    "$@"
    await "$url/readyz"
    create_examples
    query_examples
    stop_container || fail "exit code $? after SIGTERM"
    "$@"
    await "$url/readyz"
    query_examples
}

check_contents() {
    local bytes
    bytes=$(du --summarize --bytes "$root" | cut -f 1)
    ((bytes < 30000000)) || fail "the image takes $bytes bytes"
    echo "ok: size: $bytes bytes"
    expect user 65532:65532 "$(setting .User)"
    expect "stop signal" SIGTERM "$(setting .StopSignal)"
    expect volume /data "$(setting '.Volumes | keys[]')"
    grep --quiet 'BEGIN CERTIFICATE' "$root/etc/ssl/certs/ca-certificates.crt" || fail "no CA certificates"
}

check_commands() {
    local folder=$work/files headers
    # Only its owner may read it, as with many a home folder.
    mkdir --mode 700 "$folder"
    printf '3 8\n0 3 6\n2\n4 5\n' >"$folder/input.txt"
    printf '2\n6\n' >"$folder/notes.txt"
    printf '3\n4\n5\n' >"$folder/samples.txt"
    expect "a command on standard input" '2 3' "$(run_command solve circus <"$folder/input.txt" | xargs)"
    expect "a command on files" '-1 2 1' "$(run_command_in "$folder" query autotune notes.txt samples.txt | xargs)"

    copy_binary_to "$folder"
    expect "the copied binary" '2 3' "$("$folder/solverd" solve circus "$folder/input.txt" | xargs)"
    headers=$(readelf --program-headers "$folder/solverd")
    [[ $headers != *INTERP* ]] || fail "the copied binary needs the system's libraries"
}

check_process() {
    local process
    process=/proc/$(process_1)
    expect "process id in the container" 1 "$(awk '/^NSpid/ { print $NF }' "$process/status")"
    expect "runs as root" no "$(awk '/^Uid/ { print $2 == 0 ? "yes" : "no" }' "$process/status")"
    expect "root file system" ro "$(awk '$2 == "/" { print substr($4, 1, 2) }' "$process/mounts")"
}

check_volume() {
    local healthcheck
    survives_restart start_container
    check_process
    expect "another site's name" forbidden "$(error_code "$url/v1/circus/instances" --header 'Host: other.example')"
    readarray -t healthcheck < <(setting '.Healthcheck.Test[1:][]')
    in_container "${healthcheck[@]}" || fail "HEALTHCHECK fails on a ready server"
    echo "ok: HEALTHCHECK: ${healthcheck[*]}"
    stop_container || fail "exit code $? after SIGTERM"
}

# A static binary has to resolve names and verify certificates with no help from the system.
check_s3_over_tls() {
    local endpoint=https://localhost:19000 trust=(--cacert "$work/certs/public.crt")
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 1 -subj /CN=localhost \
        -addext subjectAltName=DNS:localhost -addext basicConstraints=critical,CA:FALSE \
        -keyout "$work/certs/private.key" -out "$work/certs/public.crt" 2>/dev/null
    mkdir -p "$work/minio/bucket"
    MINIO_ROOT_USER=testkey MINIO_ROOT_PASSWORD=testsecret MINIO_UPDATE=off MINIO_CALLHOME_ENABLE=off MINIO_BROWSER=off \
        "${on_host[@]}" minio server --quiet --address 127.0.0.1:19000 --certs-dir "$work/certs" "$work/minio" &
    minio=$!
    disown
    await "${trust[@]}" "$endpoint/minio/health/cluster"
    survives_restart start_container_on_host SOLVERD_STORE=s3://bucket/image SSL_CERT_FILE=/certs/public.crt \
        AWS_ENDPOINT_URL="$endpoint" AWS_ACCESS_KEY_ID=testkey AWS_SECRET_ACCESS_KEY=testsecret
    stop_container || fail "exit code $? after SIGTERM"
    expect "records in MinIO" "${#examples[@]}" "$(find "$work/minio/bucket/image" -name xl.meta | wc -l)"
}

# From here on, the image under test is the one that holds an instance.
check_baked_image() {
    local instances=/v1/circus/instances id=abe675fbe845a4e8f63bda1ff0a7cde5
    build_on_image "$image-baked" deploy/baked
    image=$image-baked
    root=$work/baked
    volume=
    image_config >"$work/config.json"
    unpack_image
    expect "baked stop signal" SIGTERM "$(setting .StopSignal)"
    expect "baked volumes" 0 "$(setting '.Volumes | length')"
    start_container
    await "$url/readyz"
    check_process
    expect "baked instances" "$id" "$(http "$url$instances" | jq --raw-output '.instances[].id')"
    expect "baked answers" '[2,3]' "$(http "$url$instances/$id/queries" --json '[4,5]' | jq -c .answers)"
    expect "a create" forbidden "$(error_code "$url$instances" --json '{"target":8,"ropes":[1]}')"
    expect "a delete" forbidden "$(error_code "$url$instances/$id" --request DELETE)"
    stop_container || fail "exit code $? after SIGTERM"
}

build_image
image_config >"$work/config.json"
unpack_image
install -D "$root/solverd" target/image/solverd
check_contents
check_commands
mkdir --mode 755 "$work/certs"
prepare_host
check_volume
check_s3_over_tls
check_baked_image
echo "The image works."
