"""The pipeline that every public array call goes through."""

from mazevec.errors import GpuError
from mazevec.loading import loading
from mazevec.pipeline.check import check_request
from mazevec.pipeline.cpu import CPU, Cpu
from mazevec.pipeline.operations.base import Answer, Operation
from mazevec.pipeline.outputs import make_outputs, open_buffers, store_buffers
from mazevec.pipeline.parts import cut_into_parts
from mazevec.pipeline.request import Request


def run(request: Request, operation: Operation[Answer]) -> Answer:
    """Choose the device for a request, and return the answer from there."""
    if operation.runs_on_gpu and request.involves_gpu():
        with loading:
            from mazevec.pipeline.gpu import placement
        if request.device != "cpu":
            try:
                with placement.open_gpu(request) as gpu:
                    return _run_on(gpu, request, operation)
            except GpuError as error:
                if request.device == "cuda":
                    raise
                request = placement.fall_back_to_cpu(request, error)
        request = placement.copy_to_host(request)
    return _run_on(CPU, request, operation)


def _run_on(device: Cpu, request: Request, operation: Operation[Answer]) -> Answer:
    # Check the arrays, and then the options of this kind of call.
    call = check_request(request, device, operation.only_searches)
    operation.check(call)

    # Choose the engine, and make the arrays for the answer, or check `out`.
    device.choose_engine(operation, call)
    outputs = make_outputs(call, operation.describe_outputs(call), device)

    # A uniform grid is searched without its costs or spacing. The operation scales the answer.
    call.factor = call.grid.factor
    call.grid = call.grid.base

    # Run one part at a time. The device shares searches and spreads the part over threads.
    for part in cut_into_parts(call):
        buffers = open_buffers(outputs, part)
        device.run(operation, part, buffers)
        store_buffers(part, buffers)
        del part, buffers  # free them before the next part is read

    results = device.deliver(outputs) if request.out is None else [request.out]
    return operation.finish(call, results)
