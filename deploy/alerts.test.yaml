# For `promtool test rules`: when each alert begins and ends, which takes too long to watch.
# Each series has a sample a minute. `0x9` is ten zeros, `0+2x9` counts in twos, and `_x9` is nine gaps.
rule_files: [alerts.yaml]
evaluation_interval: 1m

tests:
  - name: a server that stays down, and one that misses a scrape
    interval: 1m
    input_series:
      - { series: 'up{job="solverd", instance="down"}', values: 1 0x9 }
      - { series: 'up{job="solverd", instance="brief"}', values: 1 1 0 1x7 }
      - { series: 'up{job="other", instance="other"}', values: 0x10 }
    promql_expr_test:
      - { eval_time: 2m, expr: &firing 'count by (alertname, instance) (ALERTS{alertstate="firing"})' }
      - eval_time: 3m
        expr: *firing
        exp_samples: [{ labels: '{alertname="SolverdDown", instance="down"}', value: 1 }]

  - name: a job with no targets
    interval: 1m
    promql_expr_test:
      - eval_time: 3m
        expr: *firing
        exp_samples: [{ labels: '{alertname="SolverdDown"}', value: 1 }]

  - name: a restart, which also resets the counters
    interval: 1m
    input_series:
      - &up { series: 'up{job="solverd", instance="a"}', values: 1x60 }
      - { series: 'process_start_time_seconds{job="solverd", instance="a"}', values: 0x4 300x30 }
      - { series: 'process_start_time_seconds{job="other", instance="other"}', values: 0x4 300x30 }
      - { series: 'solverd_server_errors_total{job="solverd", instance="a"}', values: 7x4 0x30 }
    promql_expr_test:
      - { eval_time: 4m, expr: *firing }
      - eval_time: 5m
        expr: *firing
        exp_samples: [{ labels: '{alertname="SolverdRestarted", instance="a"}', value: 1 }]
      - { eval_time: 21m, expr: *firing }

  - name: the first 507, and another much later
    interval: 1m
    input_series:
      - *up
      - { series: 'solverd_requests_total{job="solverd", instance="a", status="507"}', values: _x5 1x24 2x20 }
      - { series: 'solverd_server_errors_total{job="solverd", instance="a"}', values: 0x4 1x24 2x20 }
    promql_expr_test:
      - { eval_time: 4m, expr: *firing }
      - eval_time: 5m
        expr: *firing
        exp_samples: &full
          - { labels: '{alertname="SolverdStoreFull", instance="a"}', value: 1 }
          - { labels: '{alertname="SolverdServerErrors", instance="a"}', value: 1 }
      - { eval_time: 16m, expr: *firing }
      - { eval_time: 30m, expr: *firing, exp_samples: *full }
      - { eval_time: 41m, expr: *firing }

  - name: an old 507 after a gap in the scrapes, and then another kind of error
    interval: 1m
    input_series:
      - *up
      - { series: 'solverd_requests_total{job="solverd", instance="a", status="507"}', values: _x20 3x30 }
      - { series: 'solverd_server_errors_total{job="solverd", instance="a"}', values: _x20 3x19 4x10 }
      - { series: 'solverd_store_errors_total{job="solverd", instance="a"}', values: _x20 3x19 4x20 }
    promql_expr_test:
      - { eval_time: 22m, expr: *firing }
      - eval_time: 40m
        expr: *firing
        exp_samples:
          - { labels: '{alertname="SolverdServerErrors", instance="a"}', value: 1 }
          - { labels: '{alertname="SolverdStoreErrors", instance="a"}', value: 1 }
      - { eval_time: 51m, expr: *firing }

  - name: lasting overload, and one burst
    interval: 1m
    input_series:
      - *up
      - { series: 'solverd_requests_shed_total{job="solverd", instance="lasting"}', values: 0+1x20 }
      - { series: 'solverd_requests_shed_total{job="solverd", instance="burst"}', values: 0 500x20 }
    promql_expr_test:
      - { eval_time: 5m, expr: *firing }
      - { eval_time: 10m, expr: *firing }
      - eval_time: 11m
        expr: *firing
        exp_samples: [{ labels: '{alertname="SolverdOverloaded", instance="lasting"}', value: 1 }]

  - name: a cache that is too small, one that is filling, one that is full, and one that is idle
    interval: 1m
    input_series:
      - *up
      - { series: 'solverd_cache_hits_total{instance="small"}', values: 0+70x20 }
      - { series: 'solverd_cache_misses_total{instance="small"}', values: 0+30x20 }
      - { series: 'solverd_cache_evictions_total{instance="small"}', values: 0+30x20 }
      - { series: 'solverd_cache_hits_total{instance="filling"}', values: 0x20 }
      - { series: 'solverd_cache_misses_total{instance="filling"}', values: 0+30x20 }
      - { series: 'solverd_cache_evictions_total{instance="filling"}', values: 0x20 }
      - { series: 'solverd_cache_hits_total{instance="full"}', values: 0+90x20 }
      - { series: 'solverd_cache_misses_total{instance="full"}', values: 0+10x20 }
      - { series: 'solverd_cache_evictions_total{instance="full"}', values: 0+30x20 }
      - { series: 'solverd_cache_hits_total{instance="idle"}', values: 0x20 }
      - { series: 'solverd_cache_misses_total{instance="idle"}', values: 0x20 }
      - { series: 'solverd_cache_evictions_total{instance="idle"}', values: 0+30x20 }
    promql_expr_test:
      - { eval_time: 15m, expr: *firing }
      - eval_time: 16m
        expr: *firing
        exp_samples: [{ labels: '{alertname="SolverdCacheTooSmall", instance="small"}', value: 1 }]
