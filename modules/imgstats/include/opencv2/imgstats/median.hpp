#ifndef OPENCV_IMGSTATS_MEDIAN_HPP
#define OPENCV_IMGSTATS_MEDIAN_HPP

#include <limits>
#include <vector>

#include <opencv2/core.hpp>

namespace cv {
namespace imgstats {

/** @defgroup imgstats_median Order statistics
@ingroup imgstats
@{ */

//! What a quantile is when its position, q (count - 1), falls between two sorted values. As in NumPy.
enum QuantileRule {
    /** Interpolated, with no overflow or underflow, so that the median of an even count is the mean of the two middle
    values. One infinite neighbour wins; -inf with +inf gives NaN. */
    QUANTILE_LINEAR = 0,
    QUANTILE_LOWER = 1, //!< The lower value: PyTorch's median, and the right one for depth maps.
    QUANTILE_HIGHER = 2 //!< The higher value.
};

//! The value that sigmaClippedMean measures distances from.
enum ClipCenter { CLIP_ABOUT_MEDIAN = 0, CLIP_ABOUT_MEAN = 1 };

//! How sigmaClippedMean estimates sigma.
enum ClipScale {
    /** CLIP_BY_MAD times n / (n - 2.4), for the n >= 3 samples still kept, so that even a short stack loses under 3% of
    pure Gaussian noise. Where the MAD is 0, 1.2533 times the mean absolute deviation from the median. For integer
    frames, at least 0.75. */
    CLIP_BY_CORRECTED_MAD = 0,
    CLIP_BY_MAD = 1,    //!< 1.4826 times the median absolute deviation: astropy's "mad_std".
    CLIP_BY_STD_DEV = 2 //!< The standard deviation: astropy's default. One outlier can hide itself from it.
};

//! The options of the functions in this group.
struct StackParams {
    //! A sample equal to this is missing, as NaN always is. It must fit the input's depth, and is rounded to it if that
    //! is a floating one.
    double noData = std::numeric_limits<double>::quiet_NaN();
    //! With fewer valid samples than this there is no result: NaN, or 0 in an integer output.
    int minValid = 1;
    /** The depth of the result, rounded as by saturate_cast. By default that of the input for medians and quantiles,
    and otherwise CV_32F, or CV_64F for such input. */
    int depth = -1;
    QuantileRule rule = QUANTILE_LINEAR; //!< For medians and quantiles.

    //! For the means: empty, or a finite weight of at least 0 for each frame. A frame of weight 0 is missing.
    std::vector<double> frameWeights;

    double sigmaLow = 3;                   //!< How many sigma below the centre a sample may be; infinity for no limit.
    double sigmaHigh = 3;                  //!< Likewise above.
    int maxIterations = 5;                 //!< Clipping stops earlier once a round rejects nothing.
    ClipCenter center = CLIP_ABOUT_MEDIAN; //!< For clipping.
    ClipScale scale = CLIP_BY_CORRECTED_MAD; //!< For clipping.

    //! The most device memory, in bytes, that the GPU module takes for frames that are in host memory.
    size_t memoryBudget = size_t(256) << 20;
};

/** @brief Optional outputs. Assign a named array to each one wanted, as in `outputs.count = counts;`.

They have the size and the channels of the result. Asking a function for one that it lacks is an error.
*/
struct StackOutputs {
    _OutputArray count; //!< CV_32S: the number of valid samples, or of those that clipping kept.
    /** CV_32S, of a median or a single quantile: the first position that holds the chosen value, which is the lower one
    where two are interpolated. -1 where there is no result. */
    _OutputArray index;
    _OutputArray stdDev;   //!< Of the means: the weighted population standard deviation, in the result's depth.
    _OutputArray rejected; //!< Of sigmaClippedMean: a std::vector with a CV_8U map for each frame, 255 where rejected.
};

//! One axis, or a run of adjacent ones, numbered as in NumPy: -1 is the last. Channels are not an axis.
struct Axes {
    //! One axis.
    Axes(int axis) : first(axis), last(axis) {}
    //! These two and those between them.
    Axes(int firstAxis, int lastAxis) : first(firstAxis), last(lastAxis) {}

    //! The whole array.
    static Axes all() { return Axes(0, -1); }

    int first; //!< Inclusive.
    int last;  //!< Inclusive.
};

/** @brief Takes the exact median across a stack of frames, for each pixel and channel, skipping missing samples.

@param frames A std::vector of one or more frames of one size and type, of any depth and channel count.
@param dst Image of the frames' size and channel count.
@param params The options.
@param masks Empty, or a std::vector with a CV_8UC1 mask for each frame. A pixel is missing where its mask is 0.
@param outputs The count and the index, if wanted.
*/
CV_EXPORTS void nanMedian(InputArrayOfArrays frames, OutputArray dst, const StackParams& params = StackParams(),
                          InputArrayOfArrays masks = noArray(), const StackOutputs& outputs = StackOutputs());

//! As nanMedian, for any quantile q from 0 to 1.
CV_EXPORTS void nanQuantile(InputArrayOfArrays frames, OutputArray dst, double q,
                            const StackParams& params = StackParams(), InputArrayOfArrays masks = noArray(),
                            const StackOutputs& outputs = StackOutputs());

//! Several quantiles at once, into a std::vector of images.
CV_EXPORTS void nanQuantile(InputArrayOfArrays frames, OutputArrayOfArrays dst, const std::vector<double>& q,
                            const StackParams& params = StackParams(), InputArrayOfArrays masks = noArray(),
                            const StackOutputs& outputs = StackOutputs());

/** @brief Takes the exact median along axes of an array, for each channel, skipping missing samples.

@param src Array of any depth, channel count and number of dimensions. The axes must hold fewer than 2^32 elements, or
2^31 if a count or an index is wanted.
@param dst Array with the dimensions of src, of size 1 along the axes.
@param axes As in cv::reduce, 1 gives a value for each row and 0 for each column. Axes::all() gives one for the array.
@param params The options.
@param mask Empty, or CV_8UC1 of the size of src. An element is missing where it is 0.
@param outputs The count and the index, if wanted. The index counts through the axes in row-major order.
*/
CV_EXPORTS void nanMedianAxis(InputArray src, OutputArray dst, Axes axes, const StackParams& params = StackParams(),
                              InputArray mask = noArray(), const StackOutputs& outputs = StackOutputs());

//! As nanMedianAxis, for any quantile q from 0 to 1.
CV_EXPORTS void nanQuantileAxis(InputArray src, OutputArray dst, Axes axes, double q,
                                const StackParams& params = StackParams(), InputArray mask = noArray(),
                                const StackOutputs& outputs = StackOutputs());

//! Several quantiles at once, into a std::vector of arrays.
CV_EXPORTS void nanQuantileAxis(InputArray src, OutputArrayOfArrays dst, Axes axes, const std::vector<double>& q,
                                const StackParams& params = StackParams(), InputArray mask = noArray(),
                                const StackOutputs& outputs = StackOutputs());

/** @brief Takes the weighted mean across a stack of frames, in double precision, skipping missing samples.

@param frames As for nanMedian.
@param dst Image of the frames' size and channel count.
@param params The options, with any weights per frame.
@param masks As for nanMedian.
@param weights Empty, or a std::vector with a CV_32F image for each frame, of one channel or of the frames' count. They
multiply the weights per frame. A sample whose weight is not positive and finite is missing.
@param outputs The count and the standard deviation, if wanted.
*/
CV_EXPORTS void nanMean(InputArrayOfArrays frames, OutputArray dst, const StackParams& params = StackParams(),
                        InputArrayOfArrays masks = noArray(), InputArrayOfArrays weights = noArray(),
                        const StackOutputs& outputs = StackOutputs());

/** @brief Takes the median of the absolute deviations from the median, across at most 7500 frames.

The result is not scaled: 1.4826 times it estimates the sigma of Gaussian noise. The arguments are those of nanMedian,
and the only optional output is the count.
*/
CV_EXPORTS void nanMedianAbsDeviation(InputArrayOfArrays frames, OutputArray dst,
                                      const StackParams& params = StackParams(), InputArrayOfArrays masks = noArray(),
                                      const StackOutputs& outputs = StackOutputs());

/** @brief As nanMean, of the samples that iterated sigma clipping keeps, across at most 7500 frames.

Each round finds the centre and the sigma of the samples still kept, unweighted, and rejects those beyond the limits. As
in astropy's sigma_clip, the last round's limits then decide on all samples, and infinities are always rejected.
*/
CV_EXPORTS void sigmaClippedMean(InputArrayOfArrays frames, OutputArray dst, const StackParams& params = StackParams(),
                                 InputArrayOfArrays masks = noArray(), InputArrayOfArrays weights = noArray(),
                                 const StackOutputs& outputs = StackOutputs());

//! The median, or a quantile, of the latest frames of a video. One thread at a time may use an object.
class CV_EXPORTS TemporalMedian {
public:
    virtual ~TemporalMedian() = default;

    /** @brief Adds a copy of a frame, drops the oldest if the window is full, and does what nanQuantile would on it.

    The first frame fixes the size and the type and allocates the window, as the first mask does for masks. An index
    counts from the window's oldest frame.
    */
    virtual void push(InputArray frame, OutputArray dst, InputArray mask = noArray(),
                      const StackOutputs& outputs = StackOutputs()) = 0;

    //! Forgets all frames, as at a cut. The next may have another size and type.
    virtual void reset() = 0;
};

//! A TemporalMedian with a window of `length` frames, from 1 to 65536.
CV_EXPORTS Ptr<TemporalMedian> createTemporalMedian(int length, double q = 0.5,
                                                    const StackParams& params = StackParams());

//! @}

} // namespace imgstats
} // namespace cv

#endif
