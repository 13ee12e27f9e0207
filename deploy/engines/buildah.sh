# shellcheck shell=bash disable=SC2034,SC2154 # test-image.sh sets and reads the other variables
# Builds and runs the image with no container engine and no registry. Needs root, on Debian.
#
# buildah builds the real Dockerfile on a stand-in for its builder image. The container is the
# image's own files and settings, in mount, process and network namespaces.

kept=$PWD/target/image
on_host=(nsenter --net="$work/network")

buildah() {
    TMPDIR=$kept command buildah --root "$kept/storage" --runroot "$kept/run" --storage-driver vfs "$@"
}

# The packages of the official slim Rust image. Rust and the CA certificates are mounted in later.
make_builder() {
    local mirror release container
    mkdir "$work/builder"
    # shellcheck disable=SC2016 # apt expands these
    read -r mirror release < <(apt-get indextargets --format '$(REPO_URI) $(CODENAME)' | grep -m 1 ' [a-z]*$')
    debootstrap --download-only --variant=minbase --include=gcc,libc6-dev \
        "$release" "$work/packages" "$mirror" >/dev/null
    # Much quicker than installing, which would add only this link to what the build uses.
    find "$work/packages" -name '*.deb' -print0 | xargs -0 -P 4 -I {} dpkg-deb --extract {} "$work/builder"
    ln -s gcc "$work/builder/usr/bin/cc"
    container=$(buildah from scratch)
    buildah add --quiet "$container" "$work/builder" /
    buildah config --env CARGO_HOME=/usr/local/cargo --env PATH=/opt/rust/bin:/usr/bin:/bin "$container"
    buildah commit --quiet --rm "$container" solverd-builder
}

build_image() {
    local bundle=/etc/ssl/certs/ca-certificates.crt
    mkdir -p "$kept"
    buildah inspect --type image solverd-builder &>/dev/null || make_builder
    buildah build --isolation chroot --pull-never --format docker --tag "$image" \
        --build-arg BUILDER=localhost/solverd-builder \
        --volume "$(rustc --print sysroot):/opt/rust:ro" --volume "${SSL_CERT_FILE:-$bundle}:$bundle:ro" .
}

# Builds the folder $2, whose Dockerfile starts from the image, and tags the result $1.
build_on_image() {
    buildah build --isolation chroot --pull-never --format docker --tag "$1" \
        --build-arg SOLVERD="localhost/$image" "$2"
}

image_config() {
    buildah inspect --type image "$image" | jq .Docker.config
}

unpack_image() {
    local container
    container=$(buildah from --pull-never "$image")
    cp -a "$(buildah mount "$container")" "$root"
    buildah rm "$container" >/dev/null
    # An engine adds mount points and host names.
    mkdir -p "$root"/{dev,proc,certs,etc,work}
    echo '127.0.0.1 localhost' >"$root/etc/hosts"
}

# A network, and a volume that starts as a copy of the image's folder, owner included.
prepare_host() {
    touch "$work/network"
    unshare --net="$work/network" ip link set lo up
    cp -a "$root$volume" "$work/volume"
}

# Runs the entry point to its end as the user $1, in the folder $2.
run_entrypoint() {
    local variables entrypoint
    readarray -t variables < <(setting '.Env[]')
    readarray -t entrypoint < <(setting '.Entrypoint[]')
    env -i "${variables[@]}" "$(command -v unshare)" --net --pid --fork --mount-proc --root "$root" \
        --setuid "${1%:*}" --setgid "${1#*:}" --wd "$2" "${entrypoint[@]}" "${@:3}"
}

run_command() {
    run_entrypoint "$(setting .User)" / "$@"
}

# Runs a command as the caller, on the files of the folder $1.
run_command_in() {
    cp -a "$1/." "$root/work"
    run_entrypoint "$(id -u):0" /work "${@:2}"
}

copy_binary_to() {
    cp "$root/solverd" "$1"
}

start_container() {
    local variables entrypoint
    readarray -t variables < <(setting '.Env[]')
    readarray -t entrypoint < <(setting '.Entrypoint[]')
    # shellcheck disable=SC2016 # the inner shell expands these
    "${on_host[@]}" unshare --mount --pid --fork sh -ec '
        root=$1 work=$2 volume=$3 && shift 3
        mount --bind -o ro "$root" "$root"
        [ -z "$volume" ] || mount --bind "$work/volume" "$root$volume"
        mount --bind -o ro "$work/certs" "$root/certs"
        mount --bind -o ro /dev "$root/dev"
        mount -t proc proc "$root/proc"
        exec "$@"' - "$root" "$work" "$volume" \
        env -i "${variables[@]}" "$@" "$(command -v chroot)" --userspec "$(setting .User)" "$root" "${entrypoint[@]}" &
    namespaces=$!
    # Not 127.0.0.1, which would also reach a server that listens on loopback alone.
    url=http://127.0.0.2:8080
}

start_container_on_host() {
    start_container "$@"
}

process_1() {
    pgrep --parent "$namespaces"
}

in_container() {
    local variables user
    readarray -t variables < <(setting '.Env[]')
    user=$(setting .User)
    env -i "${variables[@]}" "$(command -v nsenter)" --target "$(process_1)" --mount --net --pid --root \
        --setuid "${user%:*}" --setgid "${user#*:}" "$@"
}

stop_container() {
    kill -TERM "$(process_1)"
    if ! timeout "$grace" tail --pid "$namespaces" --sleep-interval 0.05 -f /dev/null; then
        kill -KILL "$(process_1)"
    fi
    wait "$namespaces" && namespaces=
}

clean_engine() {
    [[ -z ${namespaces-} ]] || kill -KILL "$(process_1)"
    umount --quiet "$work/network"
}
