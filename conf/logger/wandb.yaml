_target_: plyground.runs.tracking.WandbLogger
project: plyground
entity: null
group: null
tags: []
notes: null
mode: auto # online if logged in and the server answers; or offline
