# Prometheus's rules for servers that are scraped as the job `solverd`. See docs/deployment.md.
groups:
  - name: solverd
    rules:
      - alert: SolverdDown
        expr: up{job="solverd"} == 0 or absent(up{job="solverd"})
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: A server cannot be scraped, or the job has no targets.
          description: >-
            Read the cause on Prometheus's page of targets. A 401 means that the job needs a valid
            read token. If the server does not start, the last line of its log says why.

      - alert: SolverdRestarted
        expr: changes(process_start_time_seconds{job="solverd"}[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: The server has restarted.
          description: >-
            If nobody restarted it, read the end of the old process's log. A log that ends in silence
            suggests a kill for memory: give the container 1.25 times --memory, plus 64 MiB.

      # A status has no series until its first reply, and increase() misses that one. So a new series
      # counts too, unless it only looks new after a gap in the scrapes.
      - alert: SolverdStoreFull
        expr: |
          increase(solverd_server_errors_total[10m]) > 0
          and on (job, instance) (
            increase(solverd_requests_total{status="507"}[10m]) > 0
            or (solverd_requests_total{status="507"} unless solverd_requests_total{status="507"} offset 10m)
          )
        labels: { severity: critical }
        annotations:
          summary: The store is full, so creates get 507.
          description: >-
            Enlarge the store, delete instances, or set --expire-after. Queries still work, and
            creates resume with no restart.

      - alert: SolverdStoreErrors
        expr: increase(solverd_store_errors_total[10m]) > 0
        labels: { severity: warning }
        annotations:
          summary: A call to the store failed, or a record is damaged.
          description: >-
            The log has the cause, at the level `error`. Mend the mount, the bucket or its keys.
            Restore a damaged record, or post it again. Do not restart while the store is down:
            a running server answers from its cache, but a new one cannot start.

      - alert: SolverdServerErrors
        expr: increase(solverd_server_errors_total[10m]) > 0
        labels: { severity: warning }
        annotations:
          summary: A request got a 5xx reply.
          description: >-
            Find it in the log, at the level `warn`, and look up its `code` in docs/errors.md.
            `internal` is a bug: report it with that line.

      - alert: SolverdOverloaded
        expr: increase(solverd_requests_shed_total[5m]) > 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: The server keeps refusing requests with 503 `overloaded`.
          description: >-
            If its cores are busy, add cores or replicas. Otherwise raise --memory, or look in the
            log for slow clients or a slow store, which hold memory.

      # A healthy cache is full and evicts, and a new one misses. It is too small if it does both.
      - alert: SolverdCacheTooSmall
        expr: |
          rate(solverd_cache_misses_total[5m])
            / (rate(solverd_cache_misses_total[5m]) + rate(solverd_cache_hits_total[5m])) > 0.2
          and rate(solverd_cache_evictions_total[5m]) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Over a fifth of the look-ups miss the cache, which keeps evicting.
          description: >-
            Raise --memory until solverd_cache_limit_bytes holds the instances in steady use, as
            docs/memory.md works out. Or add replicas, and route to them by id.
