/** The runtime's code and text for each error that we return, or that programs commonly name. */
export const ERRORS = {
  cudaSuccess: [0, "no error"],
  cudaErrorInvalidValue: [1, "invalid argument"],
  cudaErrorMemoryAllocation: [2, "out of memory"],
  cudaErrorInitializationError: [3, "initialization error"],
  cudaErrorCudartUnloading: [4, "driver shutting down"],
  cudaErrorInvalidConfiguration: [9, "invalid configuration argument"],
  cudaErrorInvalidPitchValue: [12, "invalid pitch argument"],
  cudaErrorInvalidSymbol: [13, "invalid device symbol"],
  cudaErrorInvalidDevicePointer: [17, "invalid device pointer"],
  cudaErrorInvalidChannelDescriptor: [20, "invalid channel descriptor"],
  cudaErrorInvalidMemcpyDirection: [21, "invalid copy direction for memcpy"],
  cudaErrorInvalidFilterSetting: [26, "linear filtering not supported for non-float type"],
  cudaErrorInvalidNormSetting: [27, "read as normalized float not supported for data type"],
  cudaErrorMissingConfiguration: [52, "__global__ function call is not configured"],
  cudaErrorInvalidDeviceFunction: [98, "invalid device function"],
  cudaErrorNoDevice: [100, "no CUDA-capable device is detected"],
  cudaErrorInvalidDevice: [101, "invalid device ordinal"],
  cudaErrorInvalidKernelImage: [200, "device kernel image is invalid"],
  cudaErrorDeviceUninitialized: [201, "invalid device context"],
  cudaErrorNoKernelImageForDevice: [209, "no kernel image is available for execution on the device"],
  cudaErrorUnsupportedLimit: [215, "limit is not supported on this architecture"],
  cudaErrorFileNotFound: [301, "file not found"],
  cudaErrorInvalidResourceHandle: [400, "invalid resource handle"],
  cudaErrorIllegalState: [401, "the operation cannot be performed in the present state"],
  cudaErrorSymbolNotFound: [500, "named symbol not found"],
  cudaErrorNotReady: [600, "device not ready"],
  cudaErrorIllegalAddress: [700, "an illegal memory access was encountered"],
  cudaErrorLaunchOutOfResources: [701, "too many resources requested for launch"],
  cudaErrorHostMemoryAlreadyRegistered: [712, "part or all of the requested memory range is already mapped"],
  cudaErrorHostMemoryNotRegistered: [713, "pointer does not correspond to a registered memory region"],
  cudaErrorLaunchFailure: [719, "unspecified launch failure"],
  cudaErrorCooperativeLaunchTooLarge: [720, "too many blocks in cooperative launch"],
  cudaErrorNotPermitted: [800, "operation not permitted"],
  cudaErrorNotSupported: [801, "operation not supported"],
  cudaErrorStreamCaptureUnsupported: [900, "operation not permitted when stream is capturing"],
  cudaErrorStreamCaptureInvalidated: [901, "operation failed due to a previous error during capture"],
  cudaErrorStreamCaptureMerge: [902, "operation would result in a merge of separate capture sequences"],
  cudaErrorStreamCaptureUnmatched: [903, "capture was not ended in the same stream as it began"],
  cudaErrorStreamCaptureUnjoined: [904, "capturing stream has unjoined work"],
  cudaErrorStreamCaptureIsolation: [905, "dependency created on uncaptured work in another stream"],
  cudaErrorStreamCaptureImplicit: [
    906,
    "operation would make the legacy stream depend on a capturing blocking stream",
  ],
  cudaErrorGraphExecUpdateFailure: [
    910,
    "the graph update was not performed because it included changes which violated constraints specific to instantiated graph update",
  ],
  cudaErrorInvalidClusterSize: [912, "a kernel launch error has occurred due to cluster misconfiguration"],
  cudaErrorUnknown: [999, "unknown error"],
} as const;
export type ErrorName = keyof typeof ERRORS;

/** The driver's errors have the runtime's numbers, and mostly its names. */
const DRIVER_NAMES: Record<string, string> = {
  cudaSuccess: "CUDA_SUCCESS",
  cudaErrorMemoryAllocation: "CUDA_ERROR_OUT_OF_MEMORY",
  cudaErrorInitializationError: "CUDA_ERROR_NOT_INITIALIZED",
  cudaErrorDeviceUninitialized: "CUDA_ERROR_INVALID_CONTEXT",
  cudaErrorInvalidKernelImage: "CUDA_ERROR_INVALID_IMAGE",
  cudaErrorInvalidResourceHandle: "CUDA_ERROR_INVALID_HANDLE",
  cudaErrorSymbolNotFound: "CUDA_ERROR_NOT_FOUND",
};

export function driverNameOf(name: string): string {
  return DRIVER_NAMES[name] ?? name.replace(/[A-Z]/g, "_$&").toUpperCase();
}

/** Ends a runtime call with an error code. The program goes on. */
export class CudaError extends Error {
  readonly code: number;

  constructor(name: ErrorName) {
    super(name);
    this.code = ERRORS[name][0];
  }
}

export function check(condition: unknown, otherwise: ErrorName = "cudaErrorInvalidValue"): asserts condition {
  if (!condition) throw new CudaError(otherwise);
}
