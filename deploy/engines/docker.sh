# shellcheck shell=bash disable=SC2034,SC2154 # test-image.sh sets and reads the other variables
# Builds and runs the image with Docker, on Linux.

name=solverd-test-$$
on_host=()

build_image() {
    docker build --tag "$image" .
}

# Builds the folder $2, whose Dockerfile starts from the image, and tags the result $1.
build_on_image() {
    docker build --tag "$1" --build-arg SOLVERD="$image" "$2"
}

image_config() {
    docker image inspect --format '{{json .Config}}' "$image"
}

unpack_image() {
    mkdir "$root"
    docker create --name "$name" "$image" >/dev/null
    docker export "$name" | tar -x -C "$root"
    docker rm --volumes "$name" >/dev/null
}

prepare_host() {
    docker volume create "$name" >/dev/null
}

run_command() {
    docker run --rm --interactive "$image" "$@"
}

# Runs a command as the caller, on the files of the folder $1.
run_command_in() {
    docker run --rm --volume "$1:/work" --workdir /work --user "$(id -u)" "$image" "${@:2}"
}

copy_binary_to() {
    docker create --name "$name" "$image" >/dev/null
    docker cp "$name:/solverd" "$1"
    docker rm --volumes "$name" >/dev/null
}

run_container() {
    docker run --detach --name "$name" --read-only --cap-drop ALL \
        ${volume:+--volume "$name:$volume"} --volume "$work/certs:/certs:ro" "$@" "$image" >/dev/null
    docker logs --follow "$name" &
}

start_container() {
    run_container --publish 127.0.0.1::8080
    url=http://$(docker port "$name" 8080)
}

start_container_on_host() {
    run_container --network host --env SOLVERD_LISTEN=127.0.0.1:18080 "${@/#/--env=}"
    url=http://127.0.0.1:18080
}

process_1() {
    docker inspect --format '{{.State.Pid}}' "$name"
}

in_container() {
    docker exec "$name" "$@"
}

stop_container() {
    local status
    docker stop -t "$grace" "$name" >/dev/null
    status=$(docker wait "$name")
    docker rm "$name" >/dev/null
    return "$status"
}

clean_engine() {
    docker rm --force "$name" &>/dev/null
    docker volume rm --force "$name" >/dev/null
}
